"""The commands' data as text for a person. Pure: each function returns what Rich prints."""
