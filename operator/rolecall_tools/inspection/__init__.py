"""What the commands find out about resources, with no rights but the caller's. It knows no kind."""
