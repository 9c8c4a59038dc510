"""Drug names and regimens, and the GI50 rule."""
