// The server and the evidence must build the same API.
module.exports = {
  address: "postgres://graphql:graphql@127.0.0.1/shop",
  schema: "api",
  options: { ignoreRBAC: false, dynamicJson: true, legacyRelations: "omit", disableQueryLog: true },
};
