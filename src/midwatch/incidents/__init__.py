"""Alerts, the incidents that they group into, and the changes around them."""
