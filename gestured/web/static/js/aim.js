// The screen that is assumed until one is calibrated, straight ahead of the pointing shoulder.
// It is also the one that the simulated person points at.

export const ASSUMED = { width_m: 2.4, height_m: 1.35, distance_m: 1.3 };

const DEGREE = Math.PI / 180;
const WIDEST_DEG = 80;

/** The daemon's position for a pointing message if it has one, and otherwise one on the assumed screen. */
export function positionOf({ screen, theta, theta_sd }) {
  if (screen) return screen;
  const [azimuth, elevation] = [theta.azimuth_deg, theta.elevation_deg].map((angle) => DEGREE * Math.max(-WIDEST_DEG, Math.min(WIDEST_DEG, angle)));
  const { width_m, height_m, distance_m } = ASSUMED;
  const level_m = distance_m / Math.cos(azimuth);
  return {
    x: 0.5 + (distance_m * Math.tan(azimuth)) / width_m,
    y: 0.5 - (level_m * Math.tan(elevation)) / height_m,
    sd_x: (DEGREE * theta_sd.azimuth_deg * level_m) / Math.cos(azimuth) / width_m,
    sd_y: (DEGREE * theta_sd.elevation_deg * level_m) / Math.cos(elevation) ** 2 / height_m,
    dwell: 0,
  };
}

/** The θ that points at (x, y) on the assumed screen. */
export function aimAt({ x, y }) {
  const { width_m, height_m, distance_m } = ASSUMED;
  const right_m = (x - 0.5) * width_m;
  return {
    azimuth_deg: Math.atan2(right_m, distance_m) / DEGREE,
    elevation_deg: Math.atan2((0.5 - y) * height_m, Math.hypot(right_m, distance_m)) / DEGREE,
  };
}
