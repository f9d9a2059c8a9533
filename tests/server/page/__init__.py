"""The page in a real browser, against a real server. It is a package so that its tests share one browser."""
