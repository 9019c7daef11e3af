"""What routes and motion both use: arguments, files, memory and progress."""
