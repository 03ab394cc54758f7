"""What the sealed records leave behind, and the questions that it answers."""
