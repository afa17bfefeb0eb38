// One tag gives a page a hand's cursor, pointer events, clicks, scrolling, and gestures as DOM events:
//
//   <script src="http://127.0.0.1:5580/gestured.js"></script>
//
// A browser does none of its usual work for events that a script sends, so hovering, focusing, scrolling
// and sliders are done here. The types are in gestured.d.ts, and the manual is docs/apps.md.
(() => {
  "use strict";
  if (window.gestured) return;

  const TOPICS = "gesture,progress,hold,hand,cursor,select,presence,status";
  const POINTER_ID = 5570;
  const HAS_CURSOR = Symbol.for("gestured.hasCursor");
  const RETRY_MS = 500;
  // The daemon sends its status every second. A message this old would act on a page that has moved on.
  const STALE_MS = 2500;
  // How far a press moves before its direction is judged.
  const JUDGED_AFTER_PX = 10;
  // A released scroll runs on as far as the hand would have gone in GLIDE_S, at its pace over the last PACE_S.
  const GLIDE_S = 0.3;
  const PACE_S = 0.15;

  const tag = document.currentScript ?? document.querySelector('script[src$="gestured.js"]');
  const mode = tag?.dataset.cursor ?? "on";
  const daemon = new URL(tag?.dataset.daemon ?? tag?.src ?? "/", location.href);

  // ---- The page's elements, through open shadow roots and frames of the same origin.

  function elementAt(x, y, root = document) {
    const element = root.elementFromPoint(x, y);
    if (element?.contentDocument) {
      const place = placeIn(element.contentDocument, { x, y }, element.ownerDocument);
      return elementAt(place.x, place.y, element.contentDocument) ?? element;
    }
    const inner = element?.shadowRoot !== root && element?.shadowRoot;
    return (inner && elementAt(x, y, inner)) || element;
  }

  /** Converts a place from the viewport of `outer` to that of `inner`, a document that is framed within it. */
  function placeIn(inner, place, outer = document) {
    const frame = inner !== outer && inner.defaultView?.frameElement;
    if (!frame) return place;
    const { x, y } = placeIn(frame.ownerDocument, place, outer);
    const box = frame.getBoundingClientRect();
    return { x: x - box.left - frame.clientLeft, y: y - box.top - frame.clientTop };
  }

  /** The element and those that hold it, from the inside out. */
  function ancestry(element) {
    if (!element) return [];
    const view = element.ownerDocument.defaultView;
    const frame = view !== window && view?.frameElement;
    const parent = element.assignedSlot ?? element.parentElement ?? element.getRootNode().host ?? frame;
    return [element, ...ancestry(parent)];
  }

  // ---- The cursor that is seen.

  const CURSOR_STYLE = `
    .cursor {
      --size: var(--gestured-size, max(44px, 5.5vmin));
      --colour: var(--gestured-color, #2dd4bf);
      position: fixed; inset: 0 auto auto 0; width: var(--size); height: var(--size);
      margin: calc(var(--size) / -2); padding: 0; border: 0; overflow: visible; background: none;
      pointer-events: none; filter: drop-shadow(0 0 1px #000) drop-shadow(0 2px 5px #0007);
    }
    .cursor::before, .cursor::after { content: ""; position: absolute; inset: 0; border-radius: 50%; }
    .cursor::before {
      background: conic-gradient(var(--colour) calc(var(--progress) * 1turn), #fffb 0);
      mask: radial-gradient(closest-side, transparent 80%, #000 84%);
    }
    .cursor::after { background: #fff; scale: 0.26; transition: scale 90ms, background 90ms; }
    .pressed::after { background: var(--colour); scale: 0.66; }`;

  class Ring {
    #host = document.createElement("gestured-cursor");
    #shape = document.createElement("div");
    #above;

    constructor() {
      const root = this.#host.attachShadow({ mode: "open" });
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(CURSOR_STYLE);
      root.adoptedStyleSheets = [sheet];
      root.append(this.#shape);
      this.#host.style.display = "contents";
      this.#host.setAttribute("aria-hidden", "true");
      this.#shape.popover = "manual";
    }

    show({ x, y }, { pressed, progress }) {
      // Only the top layer is above dialogs and full screen, and there the last to come is on top.
      const top = [...document.querySelectorAll(":modal, :popover-open")].at(-1);
      if (!this.#host.isConnected || top !== this.#above) {
        this.#above = top;
        document.documentElement.append(this.#host);
        this.#shape.showPopover();
      }
      this.#shape.className = pressed ? "cursor pressed" : "cursor";
      this.#shape.style.translate = `${x}px ${y}px`;
      this.#shape.style.setProperty("--progress", progress);
    }

    hide() {
      this.#host.remove();
    }
  }

  // ---- :hover and :active, which only a real pointer sets. The page's rules are made to match an attribute too.

  const ruleCounts = new WeakMap();

  function widenRules(rules) {
    for (const rule of rules) {
      const selector = rule.selectorText ?? "";
      if (/:(hover|active)/.test(selector) && !selector.includes("[data-gestured-")) {
        const state = /(?<!\\|::[\w-]+):(hover|active)(?![\w-])/g;
        rule.selectorText = selector.replace(state, ":is(:$1, [data-gestured-$1])");
      }
      if (rule.styleSheet) widenSheet(rule.styleSheet);
      widenRules(rule.cssRules ?? []);
    }
  }

  function widenSheet(sheet) {
    try {
      if (ruleCounts.get(sheet) !== sheet.cssRules.length) widenRules(sheet.cssRules);
      ruleCounts.set(sheet, sheet.cssRules.length);
    } catch {
      // A sheet from another origin cannot be read.
    }
  }

  function mark(state, before, now) {
    for (const element of before) element.toggleAttribute(`data-gestured-${state}`, now.includes(element));
    for (const element of now) element.toggleAttribute(`data-gestured-${state}`, true);
    for (const root of new Set(now.map((element) => element.getRootNode()))) {
      [...(root.styleSheets ?? []), ...(root.adoptedStyleSheets ?? [])].forEach(widenSheet);
    }
  }

  // ---- What a press that moves takes hold of.

  class Slider {
    static of(element) {
      return element.matches("input[type=range]:enabled") ? new Slider(element) : null;
    }

    constructor(input) {
      this.input = input;
      this.first = input.value;
    }

    follow(place) {
      const { input } = this;
      const { x, y } = placeIn(input.ownerDocument, place);
      const box = input.getBoundingClientRect();
      const style = getComputedStyle(input);
      const [along, length, thumb] = style.writingMode.startsWith("vertical")
        ? [y - box.top, box.height, box.width]
        : [x - box.left, box.width, box.height];
      const share = (along - thumb / 2) / Math.max(length - thumb, 1);
      const [low, high] = [Number(input.min || 0), Number(input.max || 100)];
      const before = input.value;
      // React watches `value`, and would ignore the input event after a change that was made through it.
      input.valueAsNumber = low + (high - low) * (style.direction === "rtl" ? 1 - share : share);
      if (input.value !== before) announce(input, "input");
    }

    finish() {
      if (this.input.value !== this.first) announce(this.input, "change");
    }
  }

  class Scroll {
    /** As for a finger: the nearest element that scrolls that way, unless `touch-action` forbids it. */
    static of(element, from, to) {
      const axis = Math.abs(to.x - from.x) > Math.abs(to.y - from.y) ? "x" : "y";
      const allowed = axis === "x" ? /auto|manipulation|pan-(x|left|right)/ : /auto|manipulation|pan-(y|up|down)/;
      for (const holder of ancestry(element)) {
        if (!allowed.test(getComputedStyle(holder).touchAction)) return null;
        if (Scroll.#scrolls(holder, axis)) return new Scroll(holder, axis, from);
      }
      return null;
    }

    static #scrolls(element, axis) {
      const { documentElement, body, scrollingElement } = element.ownerDocument;
      const overflow = (of) => getComputedStyle(of)[axis === "x" ? "overflowX" : "overflowY"];
      const room = axis === "x" ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
      // The viewport takes the root's overflow or, failing that, the body's.
      const viewportSource = overflow(documentElement) === "visible" && body ? body : documentElement;
      if (element === scrollingElement) return room > 1 && !/hidden|clip/.test(overflow(viewportSource));
      return room > 1 && element !== viewportSource && /auto|scroll/.test(overflow(element));
    }

    constructor(element, axis, from) {
      this.element = element;
      this.axis = axis;
      this.origin = from[axis] + (axis === "x" ? element.scrollLeft : element.scrollTop);
      this.trail = [from];
      // Snapping is switched off meanwhile, since it would undo every small step.
      this.snap = element.style.scrollSnapType;
      element.style.scrollSnapType = "none";
    }

    follow(place) {
      this.trail = [...this.trail.filter(({ t }) => place.t - t <= PACE_S), place];
      this.#go(place[this.axis], "instant");
    }

    finish(cancelled) {
      const [first, last] = [this.trail[0], this.trail.at(-1)];
      const calm = cancelled || matchMedia("(prefers-reduced-motion)").matches;
      const pace = calm ? 0 : (last[this.axis] - first[this.axis]) / (last.t - first.t) || 0;
      this.element.style.scrollSnapType = this.snap;
      this.#go(last[this.axis] + pace * GLIDE_S, calm ? "instant" : "smooth");
    }

    #go(hand, behavior) {
      this.element.scrollTo({ [this.axis === "x" ? "left" : "top"]: this.origin - hand, behavior });
    }
  }

  function announce(control, type) {
    control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  /** A script may not open a drop-down list, so each click takes its next option. */
  function stepThrough(select) {
    const options = [...select.options];
    const turn = [...options.slice(select.selectedIndex + 1), ...options];
    const next = turn.find((option) => !option.matches(":disabled") && !option.hidden);
    if (!next || next.selected) return;
    next.selected = true;
    announce(select, "input");
    announce(select, "change");
  }

  // ---- The pointer that the page's scripts see.

  class Pointer {
    #place = { x: 0, y: 0, t: 0 };
    #step = { x: 0, y: 0 };
    #hovered = [];
    #captor = null;
    #press = null;
    #patched = new WeakSet();
    // True once the hand has been seen unpressed, so that a press that began on the previous page does nothing here.
    #armed = false;

    follow(place, pressed) {
      this.#step = this.#armed ? { x: place.x - this.#place.x, y: place.y - this.#place.y } : { x: 0, y: 0 };
      this.#place = place;
      if (this.#press) this.#drag();
      if (!(this.#press?.held instanceof Scroll)) {
        this.#hover(this.#target());
        if (this.#step.x || this.#step.y) this.#firePair("move", this.#hovered[0]);
      }
      if (pressed && this.#armed && !this.#press) this.#down();
      if (!pressed && this.#press) this.#up(false);
      this.#armed ||= !pressed;
    }

    leave() {
      if (this.#press) this.#up(true);
      this.#hover(null);
      this.#armed = false;
    }

    #target() {
      if (!this.#captor?.isConnected) this.#captor = null;
      return this.#captor ?? elementAt(this.#place.x, this.#place.y) ?? document.documentElement;
    }

    #hover(target) {
      const [before, now] = [this.#hovered, ancestry(target)];
      if (before[0] === now[0]) return;
      this.#hovered = now;
      mark("hover", before, now);
      const alone = { bubbles: false, cancelable: false, composed: false };
      if (before[0]) this.#firePair("out", before[0], { relatedTarget: target });
      for (const left of before.filter((element) => !now.includes(element))) {
        this.#firePair("leave", left, { ...alone, relatedTarget: target });
      }
      if (target) this.#firePair("over", target, { relatedTarget: before[0] });
      for (const entered of now.filter((element) => !before.includes(element)).reverse()) {
        this.#firePair("enter", entered, { ...alone, relatedTarget: before[0] });
      }
    }

    #down() {
      const [path, target] = [this.#hovered, this.#hovered[0]];
      const press = (this.#press = { path, from: this.#place, moved: false, judged: false, held: null });
      this.#patchCapture(target.ownerDocument.defaultView);
      mark("active", [], path);
      // A page that prevents the default, or captures the pointer, does its own dragging.
      press.judged = !this.#firePair("down", target, { button: 0, detail: 1 });
      if (press.judged) return;
      const focusable = path.find((element) => element.tabIndex >= 0 || element.isContentEditable);
      if (focusable) focusable.focus({ preventScroll: true, focusVisible: false });
      else target.ownerDocument.activeElement?.blur();
      press.held = Slider.of(target);
      press.held?.follow(this.#place);
    }

    #drag() {
      const press = this.#press;
      const distance = Math.hypot(this.#place.x - press.from.x, this.#place.y - press.from.y);
      press.moved ||= distance >= JUDGED_AFTER_PX;
      if (press.moved && !press.judged && !press.held && !this.#captor) {
        press.judged = true;
        press.held = Scroll.of(press.path[0], press.from, this.#place);
        if (press.held) this.#cancel(press);
      }
      press.held?.follow(this.#place);
    }

    #up(cancelled) {
      const press = this.#press;
      const target = this.#target();
      this.#press = null;
      press.held?.finish(cancelled);
      if (press.held instanceof Scroll) return;
      if (cancelled) return this.#cancel(press);
      mark("active", press.path, []);
      this.#firePair("up", target, { button: 0, detail: 1 });
      this.#capture(null);
      const path = ancestry(target);
      const clicked = press.path.find((element) => path.includes(element));
      if (press.moved || !clicked || clicked.closest(":is(button, input, select, textarea):disabled")) return;
      const wanted = this.#fire("click", clicked, { button: 0, detail: 1 });
      if (wanted && clicked.matches("select")) stepThrough(clicked);
    }

    #cancel(press) {
      const target = this.#captor ?? this.#hovered[0];
      mark("active", press.path, []);
      this.#fire("pointercancel", target, { buttons: 0, cancelable: false });
      // Scripts that know only the mouse must let go too, but not on the thing that was pressed.
      this.#fire("mouseup", target.ownerDocument.documentElement, { button: 0, buttons: 0 });
      this.#capture(null);
    }

    #capture(element) {
      const before = this.#captor;
      if (before === element) return;
      this.#captor = element;
      if (before) this.#fire("lostpointercapture", before);
      if (element) this.#fire("gotpointercapture", element);
    }

    /** Handles pointer capture for our pointer's id, at which the browser's own methods would throw. */
    #patchCapture(view) {
      const { prototype } = view.Element;
      if (this.#patched.has(prototype)) return;
      this.#patched.add(prototype);
      const ours = {
        setPointerCapture: (element) => void (this.#press && this.#capture(element)),
        releasePointerCapture: (element) => void (this.#captor === element && this.#capture(null)),
        hasPointerCapture: (element) => this.#captor === element,
      };
      for (const [name, method] of Object.entries(ours)) {
        const native = prototype[name];
        prototype[name] = function (id) {
          return id === POINTER_ID ? method(this) : native.call(this, id);
        };
      }
    }

    /** Fires a pointer event and its mouse event. Returns false if the page prevents the default of either. */
    #firePair(action, target, details) {
      const wanted = this.#fire(`pointer${action}`, target, details);
      return this.#fire(`mouse${action}`, target, details) && wanted;
    }

    #fire(type, target, details) {
      const view = target.ownerDocument.defaultView ?? window;
      const { x, y } = placeIn(target.ownerDocument, this.#place);
      const isMouse = type.startsWith("mouse");
      const event = new view[isMouse ? "MouseEvent" : "PointerEvent"](type, {
        bubbles: true, cancelable: true, composed: true, view,
        clientX: x, clientY: y, screenX: screenX + this.#place.x, screenY: screenY + this.#place.y,
        movementX: this.#step.x, movementY: this.#step.y,
        button: isMouse ? 0 : -1, buttons: this.#press ? 1 : 0, pressure: this.#press ? 0.5 : 0,
        pointerId: POINTER_ID, pointerType: "mouse", isPrimary: true,
        ...details,
      });
      return target.dispatchEvent(event);
    }
  }

  // ---- The daemon.

  const ring = mode === "off" ? null : new Ring();
  const pointer = mode === "on" ? new Pointer() : null;
  const state = { connected: false, cursor: null, status: null, pointerId: POINTER_ID };
  window.gestured = state;
  window[HAS_CURSOR] = mode !== "off";

  /** A page's cursor reaches into its frames, so a framed page that has this script too must not add another. */
  function isSteeredFromAbove(view = window) {
    return Boolean(view.frameElement) && (view.parent[HAS_CURSOR] || isSteeredFromAbove(view.parent));
  }

  function emit(name, detail) {
    document.dispatchEvent(new CustomEvent(`gestured:${name}`, { detail, bubbles: true }));
  }

  function steer(cursor) {
    state.cursor = cursor.visible ? cursor : null;
    if (cursor.visible && !isSteeredFromAbove()) {
      const place = { x: cursor.x * (innerWidth - 1), y: cursor.y * (innerHeight - 1), t: cursor.t };
      pointer?.follow(place, cursor.pressed);
      ring?.show(place, cursor);
    } else {
      pointer?.leave();
      ring?.hide();
    }
  }

  function take(message) {
    const [family] = message.topic.split(".");
    if (family === "status") state.status = message;
    else if (document.hidden && family !== "presence") return;
    if (family === "cursor") steer(message);
    emit(family, message);
    if (family !== message.topic) emit(message.topic, message);
  }

  function endCursor() {
    if (!state.cursor) return;
    const last = { ...state.cursor, visible: false, pressed: false, progress: 0 };
    steer(last);
    emit("cursor", last);
  }

  function setConnected(connected) {
    if (state.connected === connected) return;
    state.connected = connected;
    emit("connection", { connected });
  }

  function connect(failures = 0) {
    const socket = new WebSocket(`${daemon.origin.replace(/^http/, "ws")}/events?topics=${TOPICS}`);
    let watchdog;
    // The daemon's clock may differ from ours. The least delay so far is taken as that difference.
    let offset = Infinity;

    function giveUp() {
      clearTimeout(watchdog);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      const failed = state.connected ? 0 : failures + 1;
      if (failed === 1) console.warn(`gestured: no answer from ${daemon.origin}. Does it run, and allow ${origin}?`);
      setTimeout(connect, RETRY_MS, failed);
      endCursor();
      setConnected(false);
    }

    function watch() {
      clearTimeout(watchdog);
      watchdog = setTimeout(giveUp, STALE_MS);
    }

    socket.onopen = watch;
    socket.onclose = giveUp;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      const delay = Date.now() - 1000 * message.time;
      offset = Math.min(offset, delay);
      if (delay - offset > STALE_MS) return giveUp();
      watch();
      setConnected(true);
      take(message);
    };
  }

  document.addEventListener("visibilitychange", endCursor);
  // The page's own scripts come first, so that they hear the first status and presence.
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => connect());
  else connect();
})();
