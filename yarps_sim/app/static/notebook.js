// Carries the page's messages to the notebook's kernel, through the frame that widget.js made.
"use strict";

const carrier = { quick: frameElement.askKernel, slow: frameElement.askKernel };
