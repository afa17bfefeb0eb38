"""From camera pictures to the points of one person.

`source` takes each set of pictures from `pictures/` to `follower`. That finds 2-D poses with `people/` and
fingers with `hands/`, and makes them 3-D with `geometry/`.
"""
