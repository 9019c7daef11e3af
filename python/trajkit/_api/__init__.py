"""The public calls that span layers: each hands its work to `routes`, or with a `client` to `distributed`."""
