// Package clients runs unmodified SDKs and coding agents through the real binary, against the
// simulator. It holds only tests.
//
// Those of the Node SDKs need `npm ci` in node/, and those of the agents need it in agents/.
package clients
