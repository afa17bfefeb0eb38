"""The tuned constants of the cursor's kernel. docs/cursor.md measures the cursor with these values.

Lengths are in arm lengths, and speeds in arm lengths a second, unless a name or a comment says otherwise.
"""

# Smoothing a wrist (smoothing.py)
REST_DRIFT = 0.008  # Process noise at rest: the deviation of the position after a second.
VELOCITY_DRIFT = 0.45  # Process noise in movement: the deviation of the velocity after a second.
TREMOR = 0.005  # Added to the tracker's noise, so that it is smoothed even if the tracker has none.
STARTS_HZ, STOPS_HZ = 0.2, 1.8  # How often a rest ends, and how often a movement does.
OUTLIER_S = 0.15  # The time constant of the output at rest, which hides a lone outlier.

# Measuring the arm (hands.py)
ARM_PER_SHOULDERS, ARM_PER_NECK, ARM_PER_PALM = 1.6, 1.9, 4.5  # Its length, from other parts of the body.
ARM_M, LONE_ARM_M = 0.55, 0.4  # With nothing to measure. A tracker of hands alone sees a smaller space.
ARM_MEMORY_S, RAISED_ARM_MEMORY_S = 1.0, 30.0  # Its length is averaged this long, and longer while raised.
SHOULDER_S = 10.0  # The shoulder's time constant, for each arm length of noise.
SHOULDER_SDS = 8.0  # A shoulder that moves by this many deviations of noise is followed at once.
LONGEST_DROPOUT_S, BODY_MEMORY_S = 0.5, 3.0  # A wrist, or a shoulder, that is unseen for longer is gone.
RIPPLE_S = 0.3  # A change of depth that is quicker than this is ripple.
FIRST_RIPPLE, RIPPLE_RATE = 0.02, 1.0  # Its deviation starts at this, and changes by this share a second.

# The virtual shoulder of a source that tracks none (hands.py)
ABOVE_REST, BEHIND_REST = 0.75, 0.2  # Where it is from the place at which the wrist rests.
NEAR_REST = 0.1  # A wrist this little above that place takes the shoulder along.
REST_S = 15.0  # A wrist that is still for this long is at rest, however high it is.
LEASH = 0.65  # A hand that is this many boxes from the centre drags the shoulder after it.

# Where the hand is, from its shoulder (hands.py)
RAISED_FROM = -0.1  # A hand above this height is raised.
REACH_COUNTS = 0.4  # That height is lower by this share of how far forward the hand is.
OUTSTRETCHED = 0.75  # An arm that reaches this far forward is outstretched.
OUTSTRETCHED_FROM = -0.55  # It is then raised from this height, which is above that of a hand on a desk.
BELOW_BOX = 0.6  # A hand that is steering may go this many boxes below the centre.
USUAL_FORWARD = 0.5  # How far forward a hand is taken to be if that is unknown.
AT_BODY, SPINE = 0.38, 0.4  # A hand this near the spine is at the body. The spine is this far from the box.
HANGING = 0.6  # A hand with no body hangs if this share of its length points down.
CALM_SPEED = 0.3  # A slower hand counts as still.
STOP_S = 0.15  # A hand that is still for this long has stopped, and its next move is a new stroke.
PEAK_MEMORY_S = 3.0  # A stroke's peak speed fades with this time constant.

# Showing and moving the cursor (cursor.py)
RAISED_S, ARRIVING_SPEED = 0.12, 1.0  # A hand steers once it has been raised this long, and is this slow.
LOWERED = -0.25  # It stops at once this far below being raised.
SAGGING_S = 1.0  # It stops after this long if it is only a little below.
LOOK_AHEAD_S = 0.2  # A hand that would be lowered within this long, at its present speed, is on its way down.
IDLE_S = 1.5  # The other hand can take over from one that has been still for this long.
FINE_SPEED, FINE_GAIN = 0.1, 0.5  # Below this speed the cursor moves with this gain.
MOST_BEHIND = 0.04  # It falls behind the hand by at most this share of the screen.
MEAN_SPEED_S = 0.1  # That speed is averaged this long, or each jolt of noise would shift a resting cursor.
REACTION_S = 0.2  # People press in answer to what they saw this long ago.
STRAIGHT, BENT = 0.8, 0.65  # An arm casts a ray from the first reach, until it is under the second.
GLIDE_S = 0.2  # The cursor takes this long to change between the box and the ray.

# Whether a hand is meant for the screen (intent.py)
LIKELY_PACE, DOUBTFUL_PACE = 0.7, 0.3  # Of a dwell before the first click: by a bent arm, and in doubt.
AT_FACE = 0.5  # A hand this near the head is at the face.
TALKING_HEIGHT = -0.15  # People who talk with their hands keep them below this.
LEVEL = 0.2  # Two hands whose heights differ by less are at one task.
DOUBT_S = 3.0  # Moving both hands, or touching the face, casts doubt for this long.
WORKING_S = 20.0  # A hand that has been up for this long without a click is at some other work.
AFTER_GESTURE_S = 1.2  # After a gesture, the hand has this long to come back without pressing.

# Whether a stroke steers or swipes (intent.py)
STOP_APART = 0.1  # A stop counts if it is this far from the last.
LOW_REST_S = 0.5  # A stop below the box that lasts this long ends the aiming.
LEAST_AIM_S, AIMED_S = 0.5, 1.2  # After aiming for the first a hand may be steering, and surely after both.
MOVING_COUNTS = 0.3  # The share of time on the move that counts as aiming.
SWIPE_SPEED, FLICK_SPEED = 3.0, 4.5  # A swipe's least speed: after only waiting, and after several stops.

# Presses (presses.py)
PUSH_LENGTH, PUSH_SDS = 0.16, 5.0  # A push goes this far, or this many deviations of ripple if that is more.
PUSH_SPEED, PUSH_AIM_S = 0.2, 0.2  # It is at least this fast, and begins after this long a stillness.
PUSH_STRAY = 0.7  # It may stray sideways by this share of its length.
PUSH_DWELLS = 2.0  # A push that is held out for this many dwell times is a click.
GRAB_CLOSURE, LEAST_GRAB = 0.8, 0.25  # In palms: the closure of a whole grab, and the least that counts.
GRAB_RATE = 0.8  # The least rate of closing, in palms a second.
GRAB_SPEED = 1.0  # A hand that closes while it is faster than this does not press.
SETTLING_S = 0.12  # A hand that has pressed may move for this long without dragging.
DRAG_FROM = 0.045  # After that, it drags once it has moved this much further than noise explains.
RELEASE_RATE = 1.0  # A hand is letting go while it undoes its press this fast, in presses a second.
RELEASING = 0.3  # Once it has undone this share of the press, a drag stays where the letting go began.
TIGHTENING = 0.2  # A press that deepens by this share has settled anew.
DWELL_SPEED, DWELL_CREEP = 0.12, 0.008  # A dwell runs back above this speed, or this creep in screens.
UNSTEADY_PACE = 0.45  # A dwell that stays within its radius has at least this pace, however it shakes.
NO_DWELL_S = 10.0  # Somebody who has grabbed or pushed can rest for this long without dwelling.
UNSHOWN = 0.25  # This share of a press is not shown as progress, since a resting hand does as much.
NEARLY = 0.9  # The most progress of a grab that waits for the hand's shape, or a dwell for another press.
EDGE_MARGIN = 0.1  # How far past an edge a press still counts, in screens.
