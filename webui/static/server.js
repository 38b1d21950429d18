// Requests to the resident. A failure is thrown as an Error whose message is fit to show.

export async function request(address, options = {}) {
  try {
    const response = await fetch(address, options);
    const text = await response.text();
    const isHtml = response.headers.get("content-type")?.startsWith("text/html");
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { response, html: isHtml ? text : null, json: isJson ? JSON.parse(text) : null };
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("Hive Desktop is not answering. Check that it is running.");
  }
}

export function refusal({ response, json }) {
  return new Error(json?.error ?? `That did not work (status ${response.status}). The details are in Hive Desktop's log.`);
}

export async function ask(address, options) {
  const answer = await request(address, options);
  if (!answer.response.ok) throw refusal(answer);
  return answer;
}

export function post(address, fields) {
  return ask(address, { method: "POST", body: fields });
}
