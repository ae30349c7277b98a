rule_files: [alerts.yml]
tests:
  - name: errors need enough calls, and two replicas make one alert
    interval: 1m
    input_series:
      - {series: 'skill_error_rate{skill="a", team="t", instance="1"}', values: 0.05 0.1 0.2 0.2 0.2}
      - {series: 'skill_recent_calls{skill="a", team="t", instance="1"}', values: 20 20 20 20 19}
      - {series: 'skill_response_time_p95{skill="a", team="t", instance="1"}', values: 3 3 2 3 3}
      - {series: 'skill_error_rate{skill="a", team="t", instance="2"}', values: 0.05 0.1 0 0 0}
      - {series: 'skill_recent_calls{skill="a", team="t", instance="2"}', values: 20x4}
    alert_rule_test:
      - {eval_time: 0m, alertname: SkillErrors}
      - eval_time: 1m
        alertname: SkillErrors
        exp_alerts:
          - {exp_labels: {skill: a, team: t, severity: yellow}, exp_annotations: {summary: a fails 10% of its calls}}
      - {eval_time: 1m, alertname: SkillErrorsAndSlow}
      - {eval_time: 2m, alertname: SkillErrorsAndSlow}
      - eval_time: 3m
        alertname: SkillErrorsAndSlow
        exp_alerts:
          - {exp_labels: {skill: a, team: t, severity: orange}, exp_annotations: {summary: "a is slow, and fails 20% of its calls"}}
      - {eval_time: 4m, alertname: SkillErrors}
      - {eval_time: 4m, alertname: SkillErrorsAndSlow}

  - name: an outage must last, and one violation is enough
    interval: 1m
    input_series:
      - {series: 'skill_up_status{skill="a", team="t"}', values: 1 0x5 1}
      - {series: 'skill_output_schema_violations{skill="a", team="t"}', values: 0 1}
    alert_rule_test:
      - {eval_time: 5m, alertname: SkillDown}
      - eval_time: 6m
        alertname: SkillDown
        exp_alerts:
          - {exp_labels: {skill: a, team: t, severity: red}, exp_annotations: {summary: a has been down for five minutes}}
      - {eval_time: 7m, alertname: SkillDown}
      - {eval_time: 0m, alertname: SkillBreaksItsSchema}
      - eval_time: 1m
        alertname: SkillBreaksItsSchema
        exp_alerts:
          - {exp_labels: {skill: a, team: t, severity: yellow}, exp_annotations: {summary: a returns output that breaks its schema}}

  - name: the server's own trouble must last
    interval: 1m
    input_series:
      - {series: 'skillyard_job_consecutive_failures{name="verify the ledger"}', values: 1x30}
      - {series: 'skillyard_queue_jobs{kind="mail", state="retrying"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: SkillyardJobFails}
      - eval_time: 10m
        alertname: SkillyardJobFails
        exp_alerts:
          - {exp_labels: {name: verify the ledger, severity: orange}, exp_annotations: {summary: "The job to verify the ledger keeps failing: see /admin/jobs"}}
      - {eval_time: 29m, alertname: SkillyardMailIsStuck}
      - eval_time: 30m
        alertname: SkillyardMailIsStuck
        exp_alerts:
          - {exp_labels: {severity: orange}, exp_annotations: {summary: "Mail has not left for half an hour: see /admin/jobs"}}
