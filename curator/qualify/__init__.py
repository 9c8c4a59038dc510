"""From suggestions and decisions to cohorts and verdicts. Pure functions of their inputs."""
