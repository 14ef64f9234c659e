apiVersion: v2
name: bookstore
version: 1.0.0
description: A small web service for books, and its database
