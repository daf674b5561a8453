# Start with: weir serve --config weir.example.yaml. docs/configuration.md describes every key.
prices:                                    # USD per million tokens; adds to the built-in catalogue
  - {provider: openai, model: my-fine-tune, input: 5, output: 50}
tenants:
  - slug: acme
    time_zone: Europe/Berlin               # budget periods begin at its midnight
    budget_usd: 2000
    users:
      - {email: ada@example.com, role: tenant_admin}
    gateways:
      - slug: production
        config:
          budget_usd: 500
          rate_limit: {requests: 600, window_sec: 60}
        credentials:
          - provider: openai
            secret: ${OPENAI_API_KEY}
          - provider: anthropic
            secret: ${ANTHROPIC_API_KEY}
        tokens:
          - label: chatbot
            secret: ${CHATBOT_TOKEN}       # any string of 32 characters or more
            budget_usd: 50
            models: [gpt-4o-mini, claude-haiku-*]
        rules:
          - conditions: [{field: model, op: eq, value: gpt-4o-mini}]
            actions:
              fallbacks: [{provider: anthropic, model: claude-haiku-4-5}]
