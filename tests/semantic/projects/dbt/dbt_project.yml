name: bookshop
version: "1.0"
profile: bookshop
