# promtool test rules deploy/prometheus/alerts.test.yml
# Each case asks which alerts fire, so it also shows that the others stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a replica goes away, then its database
    interval: 1m
    input_series:
      - {series: 'up{job="whytag"}', values: 1x5 0x4 1x20}
      - {series: whytag_store_up, values: 1x15 0x4 1x10}
    promql_expr_test:
      - {eval_time: 7m, expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})'}
      - {eval_time: 9m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagDown"}', value: 1}]}
      - {eval_time: 18m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagStoreDown"}', value: 1}]}
      - {eval_time: 25m, expr: *firing}

  - name: no replica is found at all
    promql_expr_test:
      - {eval_time: 3m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagDown"}', value: 1}]}

  - name: one write meets a full disk, and later another
    interval: 1m
    input_series:
      - &up {series: 'up{job="whytag"}', values: 1x2400}
      - {series: 'whytag_request_seconds_count{status="507"}', values: _x5 1x20 2x20}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing}
      - {eval_time: 7m, expr: *firing, exp_samples: &full [{labels: '{alertname="WhytagDiskFull"}', value: 1}]}
      - {eval_time: 20m, expr: *firing}
      - {eval_time: 28m, expr: *firing, exp_samples: *full}

  - name: internal errors rise from 0.1% to 5%
    interval: 1m
    input_series:
      - *up
      - {series: 'whytag_request_seconds_count{status="200"}', values: 0+1000x40}
      - {series: 'whytag_request_seconds_count{status="500"}', values: 0+1x20 70+50x20}
    promql_expr_test:
      - {eval_time: 20m, expr: *firing}
      - {eval_time: 35m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagFailing"}', value: 1}]}

  - name: accurate is refused, and later auto falls back
    interval: 1m
    input_series:
      - *up
      - {series: 'whytag_request_seconds_count{status="429"}', values: 0+60x20 1200x50}
      - {series: 'whytag_answers_total{asked="auto"}', values: 0+1000x70}
      - {series: 'whytag_auto_fallbacks_total{cause="queue_full"}', values: 0+10x40 700+300x30}
    promql_expr_test:
      - {eval_time: 20m, expr: *firing, exp_samples: &busy [{labels: '{alertname="WhytagOverloaded"}', value: 1}]}
      - {eval_time: 40m, expr: *firing}
      - {eval_time: 60m, expr: *firing, exp_samples: *busy}

  - name: half of the answers from fast become slow
    interval: 1m
    input_series:
      - *up
      - {series: 'whytag_request_seconds_bucket{route="/classify", model="fast", le="0.25"}', values: 0+100x20 2050+50x20}
      - {series: 'whytag_request_seconds_bucket{route="/classify", model="fast", le="1.0"}', values: 0+100x41}
      - {series: 'whytag_request_seconds_bucket{route="/classify", model="fast", le="+Inf"}', values: 0+100x41}
    promql_expr_test:
      - {eval_time: 20m, expr: *firing}
      - {eval_time: 40m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagSlow"}', value: 1}]}

  - name: after thirty hours, contradictions rise from a third to three quarters
    interval: 1m
    input_series:
      - *up
      - {series: 'whytag_lessons_total{outcome="agreed"}', values: 0+2x2400}
      - {series: 'whytag_lessons_total{outcome="contradicted"}', values: 0+1x1800 1806+6x600}
    promql_expr_test:
      - {eval_time: 30h, expr: *firing}
      - {eval_time: 38h, expr: *firing, exp_samples: [{labels: '{alertname="WhytagContradictedMore"}', value: 1}]}

  - name: a job finds no worker
    interval: 1m
    input_series:
      - *up
      - {series: whytag_job_wait_seconds, values: 0+60x40}
    promql_expr_test:
      - {eval_time: 30m, expr: *firing}
      - {eval_time: 40m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagJobsWaiting"}', value: 1}]}

  - name: two replicas report the same two failed jobs, and then five
    interval: 1m
    input_series:
      - *up
      - {series: 'whytag_jobs{instance="a", model="lm", state="done"}', values: 1x41}
      - {series: 'whytag_jobs{instance="a", model="lm", state="failed"}', values: 2x20 5x20}
      - {series: 'whytag_jobs{instance="b", model="lm", state="failed"}', values: 2x20 5x20}
    promql_expr_test:
      - {eval_time: 20m, expr: *firing}
      - {eval_time: 40m, expr: *firing, exp_samples: [{labels: '{alertname="WhytagJobsFailing"}', value: 1}]}
