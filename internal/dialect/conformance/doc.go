// Package conformance holds the tests that take more than one codec: every caller against every
// provider, judged by the simulator, by the official SDKs, by recorded traffic, and by a reading of
// each format that shares no code with the codecs.
package conformance
