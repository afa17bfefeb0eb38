"""From points in pictures to points in space: camera rigs, triangulation and axes."""
