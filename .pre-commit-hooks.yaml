- id: webspace-verify
  name: Verify citations
  description: Check that each quote in Markdown notes is in the source that it names.
  entry: webspace verify
  language: python
  types: [markdown]
  require_serial: true
