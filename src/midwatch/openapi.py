"""Prints the OpenAPI document, from which the console's types are generated."""

import json

from midwatch.app import create_app
from midwatch.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Settings.model_construct()).openapi(), indent=1))
