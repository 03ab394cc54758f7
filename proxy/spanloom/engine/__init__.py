"""The one writer: runs the processors over queued requests, commits, then acknowledges."""
