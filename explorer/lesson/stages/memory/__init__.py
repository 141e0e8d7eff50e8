"""What a stack hands on after its last layer."""
