pool: general
tag: "1.0"
