"""What the commands do apart from running the operator. The loop never imports this package."""
