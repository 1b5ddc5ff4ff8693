import type { ComponentProps, VNode } from 'preact';
import { Icon, type IconName } from './icon.js';

type ButtonProps = ComponentProps<'button'> & { label: string; icon?: IconName };

export function Button({ label, icon, ...attributes }: ButtonProps): VNode {
  return (
    <button type="button" class="button" {...attributes}>
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

/** Ignores the second click of a double click, which would hit whatever button has moved under the pointer. */
export function SingleClickButton({ onPress, ...attributes }: ButtonProps & { onPress: () => void }): VNode {
  return <Button {...attributes} onClick={({ detail }) => detail > 1 || onPress()} />;
}
