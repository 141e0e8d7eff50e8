"""What the screens of several kinds of stage share."""
