"""What every answer is made of: figures, documents and charts."""
