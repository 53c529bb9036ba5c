extends RefCounted
## What follows [code]--[/code] on the command line.


static func has(flag: String) -> bool:
	return "--" + flag in OS.get_cmdline_user_args()


static func get_value(key: String, otherwise: String = "") -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			return argument.substr(key.length() + 3)
	return otherwise
