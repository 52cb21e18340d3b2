import type { ComponentChild } from "preact";

export const keyWidth = 22;

export interface LegendEntry {
  label: string;
  /** SVG for a box of keyWidth by 12. An entry without one is a heading. */
  key?: ComponentChild;
}

export function lineKey(colour: string, dash?: string, width = 2.2): ComponentChild {
  return <path d="M1 6H21" stroke={colour} stroke-width={width} stroke-dasharray={dash} />;
}

export function dotKey(fill: string, stroke = "#0003"): ComponentChild {
  return <circle cx={14} cy={6} r={5.2} fill={fill} stroke={stroke} />;
}

export function boxKey(fill: string, opacity = 1): ComponentChild {
  return <rect x={5} width={16} height={12} fill={fill} opacity={opacity} />;
}

export function signKey(sign: string, colour: string): ComponentChild {
  return (
    <text x={14} y={10} text-anchor="middle" font-size={12} fill={colour}>
      {sign}
    </text>
  );
}

export function Key({ children }: { children: ComponentChild }) {
  return (
    <svg width={keyWidth} height={12} aria-hidden="true">
      {children}
    </svg>
  );
}

export function Legend({ entries }: { entries: LegendEntry[] }) {
  return (
    <div class="legend">
      {entries.map(({ label, key }) =>
        key ? (
          <span>
            <Key>{key}</Key>
            {label}
          </span>
        ) : (
          [<i />, <b>{label}</b>]
        ),
      )}
    </div>
  );
}
