{owner: shop, prune: true, drain: [2], throttle: 1MiB}
