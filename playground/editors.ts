// The two CodeMirror editors.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Message } from "../bindings/js/umber.js";

// One set of colours serves WGSL, HLSL, GLSL and JSON.
const KEYWORD =
  /^(alias|break|case|cbuffer|const|const_assert|continue|continuing|default|diagnostic|discard|do|else|enable|fn|for|groupshared|if|in|inout|layout|let|loop|out|override|precise|register|requires|return|static|struct|switch|uniform|var|while)$/;
const TYPE =
  /^([fiu](16|32)|(bool|u?int|float|half)(\d(x\d)?)?|[biu]?vec\d[fhiu]?|mat\d(x\d)?[fh]?|array|atomic|ptr|void|sampler\w*|texture_\w+|(RW)?(Texture\dD\w*|ByteAddressBuffer))$/;

const shaderLanguage = StreamLanguage.define(
  clike({
    name: "shader",
    keywords: (word: string) => KEYWORD.test(word),
    types: (word: string) => TYPE.test(word),
    atoms: { true: true, false: true, null: true },
    hooks: {
      "@": (stream: { eatWhile(pattern: RegExp): boolean }) => (stream.eatWhile(/\w/), "meta"),
    },
  } as never), // its declarations lack the functions that it accepts in place of lists
);

function makeEditor(parent: HTMLElement, label: string, extensions: Extension[]): EditorView {
  const attributes = EditorView.contentAttributes.of({ "aria-label": label });
  return new EditorView({
    parent,
    extensions: [shaderLanguage, syntaxHighlighting(classHighlighter), attributes, extensions],
  });
}

export function makeSourceEditor(parent: HTMLElement, changed: () => void): EditorView {
  return makeEditor(parent, "WGSL source", [
    lintGutter(),
    lineNumbers(),
    history(),
    bracketMatching(),
    highlightActiveLine(),
    keymap.of([...defaultKeymap, ...historyKeymap]),
    EditorView.updateListener.of((update) => update.docChanged && changed()),
  ]);
}

export function makeOutputViewer(parent: HTMLElement): EditorView {
  return makeEditor(parent, "Output", [lineNumbers(), EditorState.readOnly.of(true)]);
}

export function setText(editor: EditorView, text: string): void {
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
}

export function underline(editor: EditorView, messages: Message[]): void {
  const marks = messages
    .filter(({ line }) => line > 0)
    .map(
      ({ severity, text, utf16Offset, utf16Length }) =>
        ({
          from: utf16Offset,
          to: utf16Offset + utf16Length,
          severity: severity === "note" ? "info" : severity,
          message: text,
        }) as const,
    );
  editor.dispatch(setDiagnostics(editor.state, marks));
}

/** Puts the cursor at an offset, in view. */
export function reveal(editor: EditorView, offset: number): void {
  const anchor = Math.min(offset, editor.state.doc.length);
  editor.dispatch({
    selection: { anchor },
    effects: EditorView.scrollIntoView(anchor, { y: "center" }),
  });
  editor.focus();
}
