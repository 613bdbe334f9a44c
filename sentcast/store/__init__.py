"""A folder or bucket that holds step outputs and the model registry."""
