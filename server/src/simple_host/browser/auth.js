// `SH`, the helper with which a page of a Simple Host site signs visitors in and saves data.
(() => {
  "use strict";

  /**
   * @typedef {{signed_in: boolean, email?: string, provider?: string, expires_at?: string | null,
   *   sign_in?: string, domain?: string}} Identity
   * @typedef {Error & {status: number, code?: string, body: any, domain?: string}} Refusal
   * @typedef {{body?: unknown, headers?: Record<string, string>}} Options
   * @typedef {{body: any, etag: string | null, isUnchanged: boolean}} Answer
   * @typedef {Record<string, string | number | null | undefined>} Query
   * @typedef {string | number} Id
   */

  const APEX = ".simple-host.localhost";
  const SIGNED_OUT = { signed_in: false, sign_in: "/v1/auth/oauth/providers" };
  const LARGEST_PAGE = 200;
  const POLL_MS = 5000;
  const RETRY_PAUSE_MS = 500;
  /** How often a retry asks again while the server is still saving the first try. */
  const MAX_WAITS = 20;

  // Requests

  function sitePath() {
    const config = /** @type {{SH_CONFIG?: {site?: string}}} */ (window).SH_CONFIG;
    const site = (config && config.site) || siteInAddress();
    if (!site) throw new Error('Set window.SH_CONFIG = { site: "NAME" } before auth.js loads.');
    return `/v1/sites/${encodeURIComponent(site)}`;
  }

  function siteInAddress() {
    if (!location.hostname.endsWith(APEX)) return "";
    const labels = location.hostname.slice(0, -APEX.length).split(".");
    // A new account's sites share one host.
    return labels.length > 1 ? labels[0] : location.pathname.split("/")[1];
  }

  /** @param {string} path @param {Query} [query] */
  function withQuery(path, query) {
    const parameters = new URLSearchParams();
    for (const [name, value] of Object.entries(query || {})) {
      if (value !== undefined && value !== null) parameters.set(name, String(value));
    }
    return String(parameters) ? `${path}?${parameters}` : path;
  }

  /** @param {number} status @param {any} body @returns {Refusal} */
  function refusal(status, body) {
    const { error, code, domain } = body || {};
    return Object.assign(new Error(error || `The server answered ${status}.`), { status, code, body, domain });
  }

  /** @param {unknown} error @param {string} code */
  function hasCode(error, code) {
    return /** @type {Refusal} */ (error).code === code;
  }

  /** @param {number} ms */
  function pause(ms) {
    return new Promise((resolve) => setTimeout(resolve, ms));
  }

  /** @param {string} text */
  function jsonOrNull(text) {
    try {
      return JSON.parse(text);
    } catch (notJson) {
      return null;
    }
  }

  /** @param {string} method @param {string} url @param {Options} options @returns {Promise<Answer>} */
  async function send(method, url, { body, headers } = {}) {
    const ofWrite = method === "GET" ? undefined : { "Content-Type": "application/json", "X-SH-CSRF": "1" };
    const request = { method, headers: Object.assign({}, ofWrite, headers), body: JSON.stringify(body) };
    let response, json;
    try {
      response = await fetch(url, { ...request, credentials: "include", cache: "no-store" });
      json = jsonOrNull(await response.text());
    } catch (noAnswer) {
      throw refusal(0, { error: "The server did not answer.", code: "network_error" });
    }
    if (response.ok || response.status === 304) {
      return { body: json, etag: response.headers.get("ETag"), isUnchanged: !response.ok };
    }
    const error = refusal(response.status, json);
    if (hasCode(error, "visitor_auth_required")) remember(SIGNED_OUT);
    throw error;
  }

  /**
   * A write that is sent again after a network error, with the same key, so that it is saved once.
   * @param {string} method @param {string} url @param {Options} options
   */
  async function sendWithRetry(method, url, options) {
    // `crypto.randomUUID` is missing on a plain HTTP address.
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const attempt = () => send(method, url, { ...options, headers: { ...options.headers, "Idempotency-Key": key } });
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, "network_error")) throw error;
    }
    for (let waits = 0; ; waits++) {
      await pause(RETRY_PAUSE_MS);
      try {
        return await attempt();
      } catch (error) {
        if (!hasCode(error, "idempotency_in_progress") || waits === MAX_WAITS) throw error;
      }
    }
  }

  // Signing in

  /** @type {Identity | undefined} */
  let known;
  /** @type {Set<Element>} */
  const boxes = new Set();

  /** @param {Identity} identity */
  function remember(identity) {
    // Drawing a box again would empty the form that the visitor is filling in.
    const hasChanged = !known || known.email !== identity.email || known.domain !== identity.domain;
    known = identity;
    if (hasChanged) boxes.forEach(draw);
    return identity;
  }

  async function askWho() {
    return remember((await send("GET", `${sitePath()}/me`)).body);
  }

  /** @type {Promise<Identity>} */
  const ready = askWho().catch((error) => {
    console.error("Simple Host cannot tell who is signed in:", error);
    return SIGNED_OUT;
  });

  /** @param {{fresh?: boolean}} options */
  async function me({ fresh } = {}) {
    await ready;
    return known && !fresh ? known : askWho();
  }

  /** @returns {Promise<Identity>} */
  async function requireSignIn() {
    await ready;
    // The visitor may have signed in from another tab.
    const identity = known && known.signed_in ? known : await askWho();
    if (identity.signed_in) return identity;
    if (identity.domain) {
      const error = "this site saves on its own domain";
      throw refusal(401, { error, code: "use_custom_domain", domain: identity.domain });
    }
    signIn();
    return new Promise(() => {});
  }

  /** @param {{provider?: string, returnTo?: string}} options */
  function signIn({ provider = "google", returnTo = location.href } = {}) {
    const query = { return_to: new URL(returnTo, location.href).href };
    location.assign(withQuery(`/v1/visitor/oauth/${encodeURIComponent(provider)}`, query));
  }

  async function signOut() {
    await ready;
    await send("POST", "/v1/visitor/logout");
    return remember(SIGNED_OUT);
  }

  const email = {
    /** @param {string} address */
    async request(address) {
      return (await send("POST", `${sitePath()}/visitor/auth`, { body: { email: address } })).body;
    },
    /** @param {string} address @param {string | number} code */
    async verify(address, code) {
      await ready;
      const body = { email: address, code: String(code).trim() };
      return remember((await send("POST", `${sitePath()}/visitor/auth/verify`, { body })).body);
    },
  };

  // The status box

  /** @param {string | Element} target */
  function mount(target) {
    const box = typeof target === "string" ? document.querySelector(target) : target;
    if (!box) throw new Error(`SH.mount: the page has no ${target}.`);
    return ready.then(() => {
      boxes.add(box);
      draw(box);
    });
  }

  /**
   * Strings become text nodes, never markup.
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
   */
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** @param {Element} box */
  function draw(box) {
    const { signed_in: isSignedIn, email: address, domain } = known || /** @type {Identity} */ (SIGNED_OUT);
    const note = element("p", { hidden: true });
    note.setAttribute("role", "status");
    const say = (/** @type {string} */ text) => Object.assign(note, { textContent: text, hidden: false });
    if (domain) {
      const there = Object.assign(new URL(location.href), { hostname: domain });
      const link = element("a", { href: there.href }, domain);
      box.replaceChildren("This site saves on ", link, ". Sign in there to save.");
    } else if (isSignedIn) {
      const onclick = () => signOut().catch((error) => say(error.message));
      const button = element("button", { type: "button", onclick }, "Sign out");
      box.replaceChildren(`Signed in as ${address} · `, button, note);
    } else {
      const google = element("button", { type: "button", onclick: () => signIn() }, "Sign in with Google");
      box.replaceChildren(element("p", {}, google), ...emailForms(say), note);
    }
  }

  /** @param {(text: string) => unknown} say */
  function emailForms(say) {
    /**
     * @param {string} label @param {HTMLInputElement} input
     * @param {string} action @param {() => Promise<unknown>} run
     */
    function form(label, input, action, run) {
      const button = element("button", {}, action);
      const onsubmit = (/** @type {Event} */ event) => {
        // The box may sit inside a form of the page.
        event.stopPropagation();
        event.preventDefault();
        button.disabled = true;
        run().catch((error) => say(error.message)).finally(() => (button.disabled = false));
      };
      return element("form", { onsubmit }, element("label", {}, `${label} `, input), " ", button);
    }

    const address = element("input", { name: "email", type: "email", required: true, autocomplete: "email" });
    const code = element("input", { name: "code", required: true, autocomplete: "one-time-code" });
    let sentTo = "";
    const second = form("6-digit code", code, "Sign in", () => email.verify(sentTo, code.value));
    second.hidden = true;
    const first = form("Email", address, "Email me a code", async () => {
      sentTo = (await email.request(address.value)).email;
      say(`A code is on its way to ${sentTo}.`);
      second.hidden = false;
      code.focus();
    });
    return [first, second];
  }

  // Saved data

  /** @param {string} method @param {Options} [options] */
  async function callState(method, options) {
    const { body, etag } = await send(method, `${sitePath()}/state`, options);
    return { data: body, etag };
  }

  const state = {
    get: () => callState("GET"),
    /** @param {object[]} ops */
    patch: (ops) => callState("PATCH", { body: { ops } }),
    /** @param {unknown} body @param {{ifMatch?: string | null}} options */
    put: (body, { ifMatch } = {}) => callState("PUT", { body, headers: ifMatch ? { "If-Match": ifMatch } : {} }),
  };

  /** @param {Id} id */
  function itemPath(id) {
    return `/items/${encodeURIComponent(id)}`;
  }

  /** @param {string} name */
  function collection(name) {
    /** @param {string} method @param {string} path @param {unknown} [body] */
    async function call(method, path, body) {
      return (await send(method, `${sitePath()}/collections/${encodeURIComponent(name)}${path}`, { body })).body;
    }

    return {
      /** @param {unknown} item */
      append: (item) => call("POST", "", item),
      /** @param {Query} [query] */
      list: (query) => call("GET", withQuery("", query)),
      /** @param {Id} id @param {object} fields */
      update: (id, fields) => call("PATCH", itemPath(id), fields),
      /** @param {Id} id */
      remove: (id) => call("DELETE", itemPath(id)),
    };
  }

  /** @param {string} name @param {string} [kind] */
  function data(name, kind) {
    const wanted = kind === "personal" ? "mine" : kind;
    const base = () => `${sitePath()}/data/${encodeURIComponent(name)}`;
    let found = "";

    /** It asks until the kinds match, so a page works as soon as the owner has declared the name. */
    async function checkKind() {
      if (!wanted || found === wanted) return;
      await send("GET", `${base()}/kind`).then(({ body }) => (found = body.kind));
      if (found === "shared") {
        throw refusal(409, { error: `declare ${name} first: PUT ${base()}/kind`, code: "declare_first" });
      }
      if (found !== wanted) {
        throw refusal(409, { error: `${name} is of the kind ${found}, and not ${wanted}`, code: "wrong_kind" });
      }
    }

    /** @param {string} path @param {Query} [query] @param {string | null} [etag] */
    async function read(path, query, etag) {
      await checkKind();
      return send("GET", withQuery(base() + path, query), { headers: etag ? { "If-None-Match": etag } : {} });
    }

    /** @param {string} method @param {string} path @param {Options} [options] */
    async function write(method, path, options = {}) {
      await checkKind();
      return (await sendWithRetry(method, base() + path, options)).body;
    }

    /** @param {string} method @param {string} path @param {unknown} [body] */
    async function writeDocument(method, path, body) {
      return (await write(method, path, { body })).data;
    }

    /** @param {object[]} ops */
    function patch(ops) {
      return writeDocument("PATCH", "", { ops });
    }

    /**
     * One page of a list, or all of a board.
     * @param {Query} [query] @param {string | null} [etag]
     */
    async function readList(query, etag) {
      const first = await read("", query, etag);
      const whole = first.body;
      while (!first.isUnchanged && whole.kind === "board" && whole.next) {
        const { items, next } = (await read("", { limit: LARGEST_PAGE, before: whole.next })).body;
        whole.items.push(...items);
        if (next) whole.next = next;
        else delete whole.next;
      }
      return first;
    }

    /**
     * @param {(items: object[]) => void} show
     * @param {{every?: number, onError?: (error: unknown) => void}} options
     */
    function watch(show, { every = POLL_MS, onError = console.error } = {}) {
      let isStopped = false;
      /** @param {string | null} etag */
      async function poll(etag) {
        if (isStopped) return;
        try {
          const answer = await readList({ limit: LARGEST_PAGE }, etag);
          etag = answer.etag;
          if (!answer.isUnchanged && !isStopped) show(answer.body.items);
        } catch (error) {
          if (!isStopped) onError(error);
        } finally {
          setTimeout(poll, every, etag);
        }
      }
      poll(null);
      return () => {
        isStopped = true;
      };
    }

    /** @param {{version?: Id}} options @returns {Record<string, string>} */
    function ifVersion({ version } = {}) {
      return version === undefined || version === null ? {} : { "If-Match": `"${version}"` };
    }

    return {
      // Page info and Personal records
      get: async () => (await read("")).body.data,
      /** @param {object | string} whole The document, or the path of one field. @param {unknown} [value] */
      set: (whole, value) =>
        typeof whole === "string" ? patch([{ op: "set", path: whole, value }]) : writeDocument("PUT", "", whole),
      /** @param {string} path */
      inc: (path, by = 1) => patch([{ op: "inc", path, by }]),
      patch,
      clear: () => writeDocument("DELETE", ""),
      /** @param {Query} [query] */
      history: async (query) => (await read("/history", query)).body,
      /** @param {Id} id */
      restore: (id) => writeDocument("POST", `/history/${encodeURIComponent(id)}/restore`),

      // Submissions, boards and Shared lists
      /** @param {unknown} body */
      add: (body) => write("POST", "", { body }),
      /** @param {Query} [query] */
      list: async (query) => (await readList(query)).body,
      /** @param {Query} [query] */
      mine: async (query) => (await read("", { ...query, mine: 1 })).body,
      count: async () => (await read("", { count: 1 })).body.count,
      /** @param {Id} id @param {object} body @param {{version?: Id}} [options] */
      update: (id, body, options) => write("PATCH", itemPath(id), { body, headers: ifVersion(options) }),
      /** @param {Id} id @param {{version?: Id}} [options] */
      remove: (id, options) => write("DELETE", itemPath(id), { headers: ifVersion(options) }),
      /** @param {Id} id */
      undo: (id) => write("POST", `${itemPath(id)}/undo`),
      watch,
    };
  }

  Object.assign(window, { SH: { ready, me, mount, requireSignIn, signIn, signOut, email, state, collection, data } });
})();
