name: shop
profile: shop
vars: {rate: 2}
