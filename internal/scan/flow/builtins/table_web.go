package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

const (
	eventPrototype   = "Event.prototype"
	targetPrototype  = "EventTarget.prototype"
	timeoutPrototype = "timers:Timeout.prototype"
)

// webRows are the web's, as Deno has them, and what the loader gives a plugin.
func webRows() []row {
	return []row{
		{names: "atob", rule: Atob, does: toText},
		{names: "btoa", traits: heap.Carried, does: behaviour{takes: "_t", model: givesBase64}},
		{names: "localStorage caches", rule: Persistence},
		{names: "localStorage sessionStorage caches performance navigator", traits: heap.Stateful, base: ObjectPrototype},
		{names: "BroadcastChannel PerformanceObserver", traits: heap.Stateful},
		{names: "console crypto crypto.subtle location", base: ObjectPrototype},
		{owner: "console", names: "log info warn error debug trace dir dirxml table group groupCollapsed timeLog", does: prints},
		{owner: "console", names: "assert count countReset groupEnd time timeEnd clear", does: consumes},
		{names: "performance.now", does: toNumber},
		{names: "crypto.randomUUID", does: toText},
		{names: "crypto.getRandomValues structuredClone", does: givesFirst},
		{names: "Headers URLSearchParams FormData Blob File TextEncoder TextDecoder URLPattern", does: toInert},

		// The network.
		{names: "URL URL.parse", does: follows(newURL)},
		{owner: "URL", names: "canParse", does: looksUp},
		{owner: "URL", names: "createObjectURL", does: behaviour{takes: "_", model: blobURL}},
		{names: "Request", does: follows(newRequest)},
		{names: "fetch", traits: heap.Watch, does: static(fetch)},
		{names: "WebSocket WebSocketStream EventSource WebTransport", traits: heap.Watch, does: static(connect)},
		{names: "Worker", traits: heap.Watch, does: behaviour{model: startWorker}},

		// Timers.
		{names: "setTimeout setInterval", traits: heap.Watch, does: behaviour{takes: "_ftf", model: setTimer}},
		{names: "setImmediate queueMicrotask", does: static(callSoon)},
		{names: "clearTimeout clearInterval clearImmediate", does: behaviour{takes: "_t", gives: heap.GivesUndefined}},
		{names: timeoutPrototype, traits: heap.Closed},
		{owner: timeoutPrototype, names: "ref unref refresh close @dispose", does: givesThis},
		{owner: timeoutPrototype, names: "hasRef", does: inspects},

		// Events.
		{names: "Event CustomEvent", does: follows(newEvent)},
		{names: eventPrototype + " " + targetPrototype, traits: heap.Closed},
		{names: "CustomEvent.prototype", is: eventPrototype},
		{owner: eventPrototype, names: "preventDefault stopPropagation stopImmediatePropagation initEvent", does: ignores},
		{owner: eventPrototype, names: "composedPath", does: follows(eventPath)},
		{names: "EventTarget", does: follows(newInstance(targetPrototype))},
		{names: "addEventListener " + targetPrototype + ".addEventListener", does: behaviour{"ftf_", heap.GivesUndefined, addEventListener}},
		{names: "dispatchEvent " + targetPrototype + ".dispatchEvent", does: behaviour{"f", heap.GivesBoolean, dispatchEvent}},
		{names: "removeEventListener " + targetPrototype + ".removeEventListener", does: behaviour{takes: "_t_", gives: heap.GivesUndefined}},
		{names: "reportError", does: behaviour{"_f", heap.GivesUndefined, reportError}},

		// The other globals. A global that is not here is taken for foreign code, which may also change what it is given.
		{does: mixer, names: `AbortController AbortSignal ByteLengthQueuingStrategy CloseEvent CompressionStream CountQueuingStrategy
			CryptoKey DecompressionStream DOMException QuotaExceededError DOMMatrix DOMMatrixReadOnly DOMPoint DOMPointReadOnly DOMQuad
			DOMRect DOMRectReadOnly ErrorEvent FileReader ImageData ImageBitmap MessageEvent Performance PerformanceEntry PerformanceMark
			PerformanceMeasure PerformanceObserverEntryList PromiseRejectionEvent ProgressEvent ReadableStream ReadableStreamDefaultReader
			Response TextDecoderStream TextEncoderStream TransformStream MessageChannel MessagePort WritableStream
			WritableStreamDefaultWriter WritableStreamDefaultController ReadableByteStreamController ReadableStreamBYOBReader
			ReadableStreamBYOBRequest ReadableStreamDefaultController TransformStreamDefaultController createImageBitmap CacheStorage Cache
			Crypto SubtleCrypto OffscreenCanvas ImageBitmapRenderingContext Lock LockManager Location Window Navigator NavigatorUAData
			alert confirm prompt Storage name close closed`},
		{traits: heap.EventHandler, names: `onerror onload onbeforeunload onunload onunhandledrejection onrejectionhandled
			onmessage onmessageerror`},

		// What the loader gives createExecutor.
		{names: Config, traits: heap.Dictionary, base: ObjectPrototype, does: behaviour{gives: heap.GivesData},
			source: "a setting is read from `context.config` here"},
		{owner: Context, names: "log log.debug log.info log.warn log.error", does: prints},
		{owner: Context, names: "escalateTaint", does: consumes},
		{owner: Context, names: "getSessionTaint", does: toText},
	}
}
