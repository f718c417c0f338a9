"""The model author's toolkit: what a model is, the one trainer, losses and samplers."""
