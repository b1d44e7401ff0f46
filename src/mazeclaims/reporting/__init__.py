"""From results to what people read: tables, charts, reports, and the numbers in the paper."""
