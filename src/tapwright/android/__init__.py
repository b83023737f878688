"""What Android 8 to 17 prints and accepts on its shell. Pure: text goes in, values come out."""
