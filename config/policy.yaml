# Keeping some content, with your own labels, prices and limits. Try it: `spanloom try --config FILE RECORDING`.
receivers:
  otlp:
    protocols:
      http:

processors:
  content_policy:
    prompts: keep
    responses: keep
    mask_patterns: ['ACME-[0-9]{8}']  # besides the built-in kinds of secret
    overrides:                        # by project, agent or tenant; where that is unknown, the strictest applies
      - {agent: payroll-bot, prompts: drop, responses: drop}
  stitch:
  outcomes:
    rules:                            # the first that matches applies
      - {tool: grep, error: '^Exit code 1$', outcome: success}
      - {tool: 'scheduler.*', outcome: idle}
  cost:
    overrides:                        # US dollars per million tokens
      - {model: 'our-llama-*', input: 0.2, output: 0.6}
  summaries:
  alerts:
    cost: {warning: 10, critical: 40}
    no_progress: {action: stop}       # hooks wired with `connect --enforce` then refuse the next call
    overrides:
      - agent: nightly-batch
        tool_calls: {warning: 2000, critical: 5000}

exporters:
  debug:
  webhook:
    endpoint: ${env:SLACK_WEBHOOK_URL:-http://127.0.0.1:9000/alerts}
    format: slack
    min_level: warning

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [content_policy, stitch, outcomes, cost, summaries, alerts]
      exporters: [debug, webhook]
