// Fetch the spec, asking for the API key if the server has one, and show it.
const form = document.querySelector("form");

async function show(key) {
  const response = await fetch("openapi.json", { headers: key ? { Authorization: `Bearer ${key}` } : {} });
  form.hidden = response.ok;
  if (!response.ok) {
    form.querySelector("p").textContent = key ? "That is not this server's key." : "";
    form.querySelector("input").focus();
    return;
  }
  const ui = SwaggerUIBundle({
    spec: { ...(await response.json()), servers: [{ url: new URL(".", location).href }] },
    dom_id: "main",
    validatorUrl: null,
    tryItOutEnabled: true,
    // The header shows that this is the server's own page, behind any proxy. The sample curl command needs none.
    requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-Requested-With": "walktalk" } }),
    showMutatedRequest: false,
    onComplete: () => key && ui.preauthorizeApiKey("key", key),
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  show(form.querySelector("input").value.trim());
});
show();
