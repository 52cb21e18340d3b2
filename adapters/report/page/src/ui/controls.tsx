import type { ComponentChild, ComponentChildren } from "preact";
import { adjust, useChoices } from "../state/choices";

interface PanelProps {
  title?: ComponentChild;
  /** Its class, for styles and tests. */
  name?: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, name = "", tools, children }: PanelProps) {
  return (
    <section class={`panel ${name}`}>
      {(title || tools) && (
        <header>
          {title && <h2>{title}</h2>}
          {tools && <div class="tools">{tools}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

interface ButtonProps {
  action: () => void;
  /** Looks like a link. */
  link?: boolean;
  children: ComponentChildren;
}

export function Button({ action, link, children }: ButtonProps) {
  return (
    <button type="button" class={link ? "link" : ""} onClick={action}>
      {children}
    </button>
  );
}

interface MenuProps {
  label: string;
  options: string[];
  chosen: number;
  choose: (index: number) => void;
}

export function Menu({ label, options, chosen, choose }: MenuProps) {
  return (
    <label>
      {label}
      <select
        name={label}
        value={`${chosen}`}
        onChange={(event) => choose(event.currentTarget.selectedIndex)}
      >
        {options.map((option, index) => (
          <option value={`${index}`}>{option}</option>
        ))}
      </select>
    </label>
  );
}

/** A choice of yes or no, and its box. */
export function useToggle(choice: string, label: string, usually: boolean): [boolean, ComponentChild] {
  const value = useChoices().get(choice);
  const on = value === null ? usually : value === "1";
  const box = (
    <label>
      <input
        type="checkbox"
        name={choice}
        checked={on}
        onChange={() => adjust({ [choice]: on ? "0" : "1" })}
      />
      {label}
    </label>
  );
  return [on, box];
}

/** The text of the choice "find", and its box. */
export function useSearch(onEnter?: () => void): [string, ComponentChild] {
  const search = useChoices().get("find") ?? "";
  const box = (
    <input
      type="search"
      placeholder="Find species"
      aria-label="Find species"
      value={search}
      onInput={(event) => adjust({ find: event.currentTarget.value || null })}
      onKeyDown={({ key }) => key === "Enter" && onEnter?.()}
    />
  );
  return [search.trim(), box];
}

export function NotFound({ search, among = "species" }: { search: string; among?: string }) {
  return (
    <p class="warning" role="status">
      “{search}” was not found among the {among}.
    </p>
  );
}

export function Bar({ share, colour, label }: { share: number; colour: string; label: string }) {
  return (
    <span class="bar">
      <span>
        <i style={{ width: `${Math.round(100 * share)}%`, background: colour }} />
      </span>
      {label}
    </span>
  );
}

/** Makes a part of a drawing a button, for the mouse and the keyboard. SVG's attribute names are lower case. */
export function pressable(label: string, action: () => void, inTabOrder = true) {
  return {
    role: "button" as const,
    tabindex: inTabOrder ? 0 : -1,
    "aria-label": label,
    onClick: action,
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      action();
    },
  };
}
