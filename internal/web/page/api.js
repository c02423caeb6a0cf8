// Calls to the server.

// caller returns a function that calls one endpoint. A newer call replaces an
// older one, which then never settles, so a slow reply cannot overwrite a later one.
export function caller(endpoint) {
  let running;
  return async (request) => {
    running?.abort();
    const { signal } = (running = new AbortController());
    let response, reply;
    try {
      // The origin has no password in it, even if the page's address has.
      response = await fetch(`${location.origin}/api/${endpoint}`, { method: "POST", body: JSON.stringify(request), signal });
      reply = await response.json();
    } catch {
      if (signal.aborted) return new Promise(() => {});
      throw { error: "the server does not answer; check that fedpriv ui is still running" };
    }
    if (!response.ok) throw reply;
    return reply;
  };
}
