from hypothesis import settings

pytest_plugins = ["tests.broker_fixture"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
