# Every replica reports the skill_ gauges for all of them, so each rule takes one replica's word.
groups:
  - name: skillyard
    rules:
      - alert: SkillErrors
        expr: max by (skill, team) (skill_error_rate > 0.05 and skill_recent_calls >= 20)
        labels: {severity: yellow}
        annotations:
          summary: "{{ $labels.skill }} fails {{ $value | humanizePercentage }} of its calls"
      - alert: SkillErrorsAndSlow
        expr: max by (skill, team) (skill_error_rate > 0.15 and skill_response_time_p95 > 2 and skill_recent_calls >= 20)
        labels: {severity: orange}
        annotations:
          summary: "{{ $labels.skill }} is slow, and fails {{ $value | humanizePercentage }} of its calls"
      - alert: SkillDown
        expr: min by (skill, team) (skill_up_status) == 0
        for: 5m
        labels: {severity: red}
        annotations:
          summary: "{{ $labels.skill }} has been down for five minutes"
      - alert: SkillBreaksItsSchema
        expr: max by (skill, team) (skill_output_schema_violations) > 0
        labels: {severity: yellow}
        annotations:
          summary: "{{ $labels.skill }} returns output that breaks its schema"
      - alert: SkillyardJobFails
        expr: max by (name) (skillyard_job_consecutive_failures) > 0
        for: 10m
        labels: {severity: orange}
        annotations:
          summary: "The job to {{ $labels.name }} keeps failing: see /admin/jobs"
      - alert: SkillyardMailIsStuck
        expr: max(skillyard_queue_jobs{kind="mail", state=~"waiting|retrying"}) > 0
        for: 30m
        labels: {severity: orange}
        annotations:
          summary: "Mail has not left for half an hour: see /admin/jobs"
