"""From camera pictures to the points of one person."""
