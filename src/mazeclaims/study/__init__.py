"""What ties the audit to mazes: suites, roles and controls."""
