// The types of gestured.js. Save this file anywhere in a TypeScript project. docs/protocol.md explains each key.

declare namespace Gestured {
  type Side = "left" | "right";
  type Shape = "open" | "fist" | "index" | "pinch" | "victory" | "thumb_up" | "thumb_down" | "none";
  type Press = "grab" | "push" | "dwell";

  interface Message {
    topic: string;
    v: 1;
    device: string;
    run: string;
    seq: number;
    /** Unix time, in seconds. */
    time: number;
  }

  /** From 0 to 1, from the screen's top left. A point may lie off the screen. */
  interface ScreenPosition {
    x: number;
    y: number;
    sd_x: number;
    sd_y: number;
    dwell: number;
    selected: boolean;
  }

  interface GestureMessage extends Message {
    /** Shared by the progress, detection and holds of one performance. */
    id: string;
    person: number;
    arm: Side | "both";
    gesture: string;
    /** The gesture's parameters, by name. */
    theta: Record<string, number>;
    t: number;
    screen: ScreenPosition | null;
  }

  interface Detection extends GestureMessage {
    theta_sd: Record<string, number>;
    confidence: number;
    start: number;
    end: number;
  }

  interface Progress extends GestureMessage {
    progress: number;
    cancelled: boolean;
  }

  interface Hold extends GestureMessage {
    theta_sd: Record<string, number>;
    released: boolean;
  }

  interface Select extends Hold {
    screen: ScreenPosition;
    press: Press;
  }

  interface Hand extends Message {
    person: number;
    arm: Side;
    shape: Shape;
    confidence: number;
    t: number;
  }

  interface Cursor extends Message {
    person: number;
    arm: Side;
    visible: boolean;
    /** From 0 to 1, from the left. */
    x: number;
    /** From 0 to 1, from the top. */
    y: number;
    pressed: boolean;
    /** Toward a press, from 0 to 1. */
    progress: number;
    press: Press | null;
    t: number;
  }

  interface Presence extends Message {
    person: number;
    present: boolean;
    t: number | null;
  }

  interface Status extends Message {
    /** The tracker's. */
    state: "starting" | "ok" | "degraded" | "lost" | "stopped";
    detail: string;
    present: boolean;
    [other: string]: unknown;
  }

  interface Events {
    "gestured:gesture": CustomEvent<Detection>;
    "gestured:progress": CustomEvent<Progress>;
    "gestured:hold": CustomEvent<Hold>;
    "gestured:select": CustomEvent<Select>;
    "gestured:hand": CustomEvent<Hand>;
    "gestured:cursor": CustomEvent<Cursor>;
    "gestured:presence": CustomEvent<Presence>;
    "gestured:status": CustomEvent<Status>;
    "gestured:connection": CustomEvent<{ connected: boolean }>;
    [one: `gestured:gesture.${string}`]: CustomEvent<Detection>;
    [one: `gestured:progress.${string}`]: CustomEvent<Progress>;
    [one: `gestured:hold.${string}`]: CustomEvent<Hold>;
  }

  interface State {
    readonly connected: boolean;
    /** Null while no hand steers. */
    readonly cursor: Cursor | null;
    readonly status: Status | null;
    /** The `pointerId` of the hand's pointer events. */
    readonly pointerId: number;
  }
}

interface DocumentEventMap extends Gestured.Events {}
interface WindowEventMap extends Gestured.Events {}

declare var gestured: Gestured.State;
