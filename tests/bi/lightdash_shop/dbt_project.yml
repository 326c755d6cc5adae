name: shop
vars: {least: 10}
