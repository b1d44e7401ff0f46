"""What only our paper draws."""
