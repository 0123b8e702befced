"""`spiderdesk verify`: what can be seen to be wrong with a template, and the proofs on real desktops."""
