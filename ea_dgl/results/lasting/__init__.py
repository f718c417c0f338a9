"""How clusters keep their ids from one result to the next."""
