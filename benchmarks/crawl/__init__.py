"""Generated apps with known ground truth, for measuring a crawl."""
